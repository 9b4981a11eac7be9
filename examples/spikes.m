% Recover 5 spikes among 200 entries from 60 measurements.
m = 60;
n = 200;
A = cos(((1:m).^2)' * (1:n));
truth = zeros(n, 1);
truth([12 47 90 133 181]) = [2 -1.5 1 -2 1.5];
y = A * truth;

opts = [];
opts.rFlag = 1;      % z is a fraction of lambda_max
opts.tFlag = 5;      % run for maxIter iterations
opts.maxIter = 100;
[x, funVal] = LeastR(A, y, 0.1, opts);
disp(find(x)')
