DETACH {{catalog}}
