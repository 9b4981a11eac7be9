function x = nnLeastR(A, y, z, opts)
% Edited to have fewer outputs than SLEP's.
x = z;
end
