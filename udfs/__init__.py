"""The thin Arrow functions that expose the miner and the matcher to SQL."""
