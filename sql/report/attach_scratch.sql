ATTACH ':memory:' AS {{catalog}} (READ_WRITE)
