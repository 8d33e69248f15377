"""`netbenefit init`: the files that a new study starts from."""
