USE {{source}}.main;
DETACH {{copy}};
