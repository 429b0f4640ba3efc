"""Human-in-the-loop outlier detection (Chai, Cao, Li, Li, Luo and Madden, SIGMOD 2020), a file to each step."""
