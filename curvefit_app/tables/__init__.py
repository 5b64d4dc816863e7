"""Files and pasted text become a table. The only package that uses pandas."""
