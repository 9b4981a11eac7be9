function outputs = outputs_of(target, count, args)
% outputs = outputs_of(target, count, args)  A cell of outputs. For a count of 0 it may hold ans.

outputs = {};
[outputs{1:count}] = feval(target, args{:});
end
