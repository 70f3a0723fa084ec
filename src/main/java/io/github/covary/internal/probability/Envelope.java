package io.github.covary.internal.probability;

/** A proposal and a bound on its log-weights, which together allow exact accept-reject draws. */
record Envelope(Proposal proposal, double logWeightBound) {
  static Envelope fromTilt(SeparatedBox box, MinimaxTilt tilt) {
    if (box.isFactorModel()) {
      return FactorProposal.createEnvelope(box.noisy(), tilt);
    }
    double bound = tilt.computeLogWeightBound();
    return bound < 0
        ? new Envelope(SequentialProposal.fromTilt(box, tilt.computeEnvelopeTilt()), bound)
        : createUntilted(box);
  }

  /** Without a tilt, each weight is a probability. */
  static Envelope createUntilted(SeparatedBox box) {
    return new Envelope(SequentialProposal.fromTilt(box, new double[box.getVariableCount()]), 0);
  }
}
