INSERT INTO runs FROM {{runs}} WHERE list_contains($steps, step)
