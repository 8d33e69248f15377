"""The figures. Modules here say what each one shows, as plain data; `drawing` puts it on paper."""
