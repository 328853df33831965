# Rscript rpart.R TABLE.csv DEPTH SURROGATES XVAL REPEATS: prints the least seconds taken.
given <- commandArgs(TRUE)
d <- read.csv(given[1], na.strings = "", stringsAsFactors = TRUE)
n <- as.integer(given[-1])
control <- rpart::rpart.control(
  cp = 0, minsplit = 2, minbucket = 1, maxcompete = 0, maxdepth = n[1], maxsurrogate = n[2], xval = n[3]
)
weights <- d$row_weight
d$row_weight <- NULL
cat(min(replicate(n[4], {
  start <- Sys.time()
  rpart::rpart(target ~ ., d, weights = weights, control = control)
  as.numeric(Sys.time() - start, units = "secs")
})))
