ATTACH {{file}} AS {{copy}} (READ_WRITE, STORAGE_VERSION {{version}})
