"""How the fund has done, and whether that could be luck. It reads the record and nothing else."""
