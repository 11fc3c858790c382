SET SESSION TimeZone = $time_zone
