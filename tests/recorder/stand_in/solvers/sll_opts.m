function opts = sll_opts(opts)
opts.maxIter = 10;
end
