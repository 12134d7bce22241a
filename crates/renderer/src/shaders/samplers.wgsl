// Both clamp to the edge. A shader that declares one needs no binding for it.

var nearest_sampler: sampler;
var linear_sampler: sampler;
