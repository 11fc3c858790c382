"""One module per command, holding a function of the same name. A step need not have one."""
