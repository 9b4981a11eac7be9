# As serve.py. The script finds its arguments in `given`.

requests <- file("stdin", "r")
while (length(line <- readLines(requests, 1))) {
  words <- strsplit(line, "\t")[[1]]
  given <- words[-1]
  source(words[1])
  cat("done\n")
  flush(stdout())
}
