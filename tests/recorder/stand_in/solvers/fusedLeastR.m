function [x, funVal, ValueL, extra] = fusedLeastR(A, y, z, opts)
% Edited to have more outputs than SLEP's.
[x, funVal, ValueL, extra] = deal(1, 2, 3, 4);
end
