"""The choices on the left: columns, ranges, rules and the entropy grid."""
