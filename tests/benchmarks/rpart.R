# Rscript rpart.R TABLE.csv DEPTH SURROGATES XVAL REPEATS [METHOD]: prints the least seconds taken.
given <- commandArgs(TRUE)
d <- read.csv(given[1], na.strings = "", stringsAsFactors = TRUE)
n <- as.integer(given[2:5])
control <- rpart::rpart.control(
  cp = 0, minsplit = 2, minbucket = 1, maxcompete = 0, maxdepth = n[1], maxsurrogate = n[2], xval = n[3]
)
weights <- d$row_weight
d$row_weight <- NULL
cat(min(replicate(n[4], {
  start <- Sys.time()
  if (length(given) > 5) rpart::rpart(target ~ ., d, method = given[6], control = control)
  else rpart::rpart(target ~ ., d, weights = weights, control = control)
  as.numeric(Sys.time() - start, units = "secs")
})))
