DELETE FROM {{runs}} WHERE list_contains($steps, step)
