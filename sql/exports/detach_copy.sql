USE {{source}};
DETACH {{copy}};
