"""Log skeletons (Verbeek): the rules that a log obeys, and the cases that break them."""
