# Rebuilds data/tea.csv and expected/correspondence.json.
# Usage: Rscript make_correspondence.R
suppressMessages({library(FactoMineR); library(jsonlite)})
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))

data(tea)
tea <- tea[, c("breakfast", "tearoom", "friends", "Tea", "How", "sugar", "how", "where", "price")]
names(tea) <- c("breakfast", "tearoom", "friends", "kind", "taken", "sugar", "packing", "shop", "cost")
write.csv(tea, file.path(here, "data", "tea.csv"), row.names = FALSE, quote = FALSE)
tasks <- read.csv(file.path(here, "data", "housetasks.csv"), row.names = 1)

points <- function(side, rows = TRUE) lapply(side[c("coord", "contrib", "cos2")], function(x) unname(x[rows, 1:3]))
levelled <- function(fit) list(
  eigenvalues = unname(fit$eig[, 1]),
  levels = unlist(lapply(names(tea), function(name) paste0(name, "=", levels(tea[[name]])))),
  columns = points(fit$var), rows = points(fit$ind, 1:10))

whole <- CA(tasks, graph = FALSE)
test <- chisq.test(tasks)
write_json(list(
  versions = list(R = as.character(getRversion()), FactoMineR = as.character(packageVersion("FactoMineR"))),
  housetasks = list(
    eigenvalues = unname(whole$eig[, 1]), rows = points(whole$row), columns = points(whole$col),
    chi_square = unname(test$statistic), df = unname(test$parameter), residuals = unname(test$residuals),
    last_three_placed = unname(CA(tasks, row.sup = 11:13, graph = FALSE)$row.sup$coord)),
  tea = c(levelled(MCA(tea, graph = FALSE)),
    list(first_ten_placed = unname(MCA(tea, ind.sup = 1:10, graph = FALSE)$ind.sup$coord[, 1:3]))),
  tea_weighted = levelled(MCA(tea, row.w = rep(1:4, 75), graph = FALSE))
), file.path(here, "expected", "correspondence.json"), digits = 10, auto_unbox = TRUE)
