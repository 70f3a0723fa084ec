# The worker process of R's mvtnorm. Worker.java specifies the protocol.
#
# Usage: Rscript worker.R EXCHANGE_DIRECTORY

# The problem of BoxOperations.java.
correlation <- 0.7
lower_bound <- -1
upper_bound <- 2
relative_tolerance <- 1e-3

# A call that took longer while its result was checked is not repeated to time it.
max_repeated_seconds <- 3

create_probability_call <- function(n) {
  correlation_matrix <- toeplitz(correlation^(seq_len(n) - 1))
  lower <- rep(lower_bound, n)
  upper <- rep(upper_bound, n)
  algorithm <- mvtnorm::GenzBretz(
    maxpts = .Machine$integer.max, abseps = 0, releps = relative_tolerance
  )
  function() mvtnorm::pmvnorm(lower, upper, corr = correlation_matrix, algorithm = algorithm)
}

get_seconds_since <- function(start) as.numeric(Sys.time() - start, units = "secs")

measure_seconds_per_call <- function(timed_call, seconds) {
  start <- Sys.time()
  call_count <- 0
  repeat {
    timed_call()
    call_count <- call_count + 1
    elapsed <- get_seconds_since(start)
    if (elapsed >= seconds) {
      return(elapsed / call_count)
    }
  }
}

create_request_handler <- function(exchange_directory) {
  timed_call <- NULL
  checked_seconds <- 0
  function(words) {
    switch(words[1],
      prepare = {
        is_supported <- identical(words[2:3], c("dense", "estimateProbability"))
        timed_call <<- if (is_supported) create_probability_call(as.integer(words[4]))
        checked_seconds <<- 0
        as.integer(is_supported)
      },
      select = "",
      result = {
        start <- Sys.time()
        results <- replicate(as.integer(words[2]), as.numeric(timed_call()))
        checked_seconds <<- get_seconds_since(start) / length(results)
        writeBin(results, file.path(exchange_directory, "result"))
        ""
      },
      time = {
        seconds <- checked_seconds
        if (seconds <= max_repeated_seconds) {
          seconds <- measure_seconds_per_call(timed_call, as.numeric(words[2]))
        }
        sprintf("%.0f", 1e9 * seconds)
      },
      stop("unknown request: ", words[1])
    )
  }
}

send_reply <- function(...) {
  cat(gsub("\n", " ", paste(...)), "\n", sep = "")
  flush(stdout())
}

set.seed(1)
handle_request <- create_request_handler(commandArgs(trailingOnly = TRUE)[1])
requests <- file("stdin", open = "r")
send_reply("ok", paste0("R ", getRversion(), ", mvtnorm ", packageVersion("mvtnorm")))
while (length(request <- readLines(requests, n = 1)) > 0) {
  tryCatch(
    send_reply("ok", handle_request(strsplit(request, " ")[[1]])),
    error = function(failure) send_reply("error", conditionMessage(failure))
  )
}
