"""The local web app. Each page is a function of its address, so the address holds all the state."""
