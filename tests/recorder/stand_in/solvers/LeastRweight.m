function x = LeastRweight(x, steps)
% An edited solver under a new name.
for k = 1:steps
    x = eplb(x, numel(x), 1, 0);
end
end
