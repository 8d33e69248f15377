// A Pandoc template, so a dollar sign would start a variable.
#import "preprint.typ": display, horizontalrule, pages, role

$body$
