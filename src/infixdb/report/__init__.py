"""The offline HTML report, and the parts of pages that the explorer shares with it."""
