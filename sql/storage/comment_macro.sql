COMMENT ON MACRO TABLE {{macro}} IS {{comment}}
