function X = pathSolutionLeast(A, y, z, opts)
opts = sll_opts(opts);
for k = 1:numel(z)
    X(:, k) = feval(opts.fName, A, y, z(k), opts);
    opts.x0 = X(:, k);
end
end
