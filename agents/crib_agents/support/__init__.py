"""Files, databases and extras: what every other package stands on."""
