# Rebuilds expected/estimators.json: robust, ordinal and full-information models, and hierarchies.
# Usage: Rscript make_estimators.R
suppressMessages({library(lavaan); library(semTools); library(psych); library(jsonlite)})
here <- dirname(sub("^--file=", "", grep("^--file=", commandArgs(), value = TRUE)))
read <- function(name) read.csv(file.path(here, "data", paste0(name, ".csv")))
tables <- list(bfi = read("bfi"), holzinger = read("holzinger"))
tables$binary <- tables$bfi
tables$binary[1:25] <- 1 * (tables$bfi[1:25] > 3)

scales <- function(letters) paste(sapply(letters, function(s) paste(s, "=~", paste0(s, 1:5, collapse = " + "))), collapse = "\n")
big_five <- scales(c("A", "C", "E", "N", "O"))
two <- scales(c("C", "N"))
three <- "visual =~ x1 + x2 + x3\ntextual =~ x4 + x5 + x6\nspeed =~ x7 + x8 + x9"
second_order <- paste(three, "g =~ visual + textual + speed", sep = "\n")
bifactor <- paste("g =~ E4 + E1 + E2 + E3 + E5 + A1 + A2 + A3 + A4 + A5 + C1 + C2 + C3 + C4 + C5",
                  scales(c("A", "C", "E")), "g ~~ 0*A + 0*C + 0*E", "A ~~ 0*C + 0*E", "C ~~ 0*E", sep = "\n")

indices <- c("chisq", "df", "cfi", "tli", "rmsea", "rmsea.ci.lower", "rmsea.ci.upper")
measures <- function(fit) {
  all <- unclass(fitMeasures(fit))
  wanted <- c(indices, paste0(indices, ".scaled"), paste0(indices, ".robust"), "chisq.scaling.factor", "srmr", "aic", "bic", "npar")
  as.list(all[names(all) %in% wanted & !is.na(all)])
}
fitted <- function(table, model, estimator, missing, ...)
  cfa(model, tables[[table]], estimator = estimator, missing = missing, ordered = estimator == "wlsmv", ...)

case <- function(table, model, estimator = "ml", missing = "listwise", std.lv = FALSE) {
  fit <- fitted(table, model, estimator, missing, std.lv = std.lv)
  parameters <- as.data.frame(parameterEstimates(fit, standardized = TRUE))
  kept <- parameters$op != "~*~" & !(parameters$op == "~1" & parameters$se == 0)
  list(table = table, rows = nobs(fit), fit = measures(fit),
       settings = list(model = model, estimator = estimator, missing = missing,
                       identification = if (std.lv) "variance" else "marker"),
       parameters = unname(parameters[kept, c("lhs", "op", "rhs", "est", "se", "std.all")]),
       modifications = unname(as.data.frame(modindices(fit, sort. = TRUE))[1:3, c("lhs", "op", "rhs", "mi")]))
}
models <- list(
  mlr = case("holzinger", three, "mlr"),
  fiml = case("bfi", big_five, "ml", "fiml"),
  mlr_fiml = case("bfi", paste(two, "N1 ~~ N2", sep = "\n"), "mlr", "fiml"),
  wlsmv = case("bfi", big_five, "wlsmv"),
  wlsmv_pairwise = case("bfi", paste(two, "N1 ~~ N2", sep = "\n"), "wlsmv", "pairwise"),
  wlsmv_binary = case("binary", two, "wlsmv"),
  second_order = case("holzinger", second_order),
  second_order_mlr = case("holzinger", second_order, "mlr", std.lv = TRUE),
  second_order_wlsmv = case("bfi", paste(scales(c("A", "C", "E", "N")), "g =~ A + C + E + N", sep = "\n"), "wlsmv"),
  bifactor = case("bfi", bifactor))

# Omega of standardised items, with the reverse-keyed ones turned.
keyed <- na.omit(tables$bfi[1:15])
keyed[c("A1", "C4", "C5", "E1", "E2")] <- -keyed[c("A1", "C4", "C5", "E1", "E2")]
both <- semTools::reliability(cfa(bifactor, as.data.frame(scale(keyed))), return.total = TRUE)
omega <- list(
  second_order = reliabilityL2(cfa(second_order, as.data.frame(scale(tables$holzinger[paste0("x", 1:9)]))), "g")[["omegaL1"]],
  bifactor = as.list(both["omega2", ]))

ladder <- function(fits) lapply(setNames(seq_along(fits), names(fits)), function(at) c(
  measures(fits[[at]]),
  if (at > 1) list(difference = lavTestLRT(fits[[at - 1]], fits[[at]])[2, "Chisq diff"])))
equal <- list(configural = "", metric = "loadings", scalar = c("loadings", "intercepts"),
              strict = c("loadings", "intercepts", "residuals"))
across <- function(table, model, group, estimator, missing = "listwise", fits = NULL) {
  if (is.null(fits)) fits <- lapply(equal, function(e) fitted(table, model, estimator, missing, group = group, group.equal = e))
  list(table = table, settings = list(model = model, group = group, estimator = estimator, missing = missing), levels = ladder(fits))
}
# Wu and Estabrook's sequence, as semTools writes it.
ordinal <- function(table, levels) across(table, two, "gender", "wlsmv", fits = lapply(levels, function(e)
  measEq.syntax(two, data = tables[[table]], ordered = TRUE, group = "gender", parameterization = "theta",
                ID.cat = "Wu.Estabrook.2016", group.equal = e, return.fit = TRUE)))
ordinal_equal <- c(list(configural = "", thresholds = "thresholds"), lapply(equal[-1], function(e) c("thresholds", e)))
invariance <- list(
  mlr = across("holzinger", three, "school", "mlr"),
  mlr_fiml = across("bfi", two, "gender", "mlr", "fiml"),
  labels = across("holzinger", sub("x5 + x6", "a*x5 + a*x6", sub("x2", "b*x2", three), fixed = TRUE), "school", "ml"),
  stated_variance = across("holzinger", paste(sub("x1", "NA*x1", three), "visual ~~ 1*visual", sep = "\n"), "school", "ml"),
  wlsmv = ordinal("bfi", ordinal_equal),
  wlsmv_binary = ordinal("binary", ordinal_equal[c("configural", "scalar", "strict")]))

promax <- unclass(principal(na.omit(tables$bfi[1:25]), 5, rotate = "promax")$loadings)

write_json(list(models = models, omega = omega, invariance = invariance, principal_promax = unname(promax),
                versions = sapply(c("base", "psych", "lavaan", "semTools"), function(p) format(packageVersion(p)), simplify = FALSE)),
           file.path(here, "expected", "estimators.json"), auto_unbox = TRUE, digits = I(7), dataframe = "values")
