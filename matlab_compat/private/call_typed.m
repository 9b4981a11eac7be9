function [first, second] = call_typed(name, values)
% call_typed(name, values)  Call slep_path, slep_cv or slep_predict with a cell row of arguments.

[first, second] = transport([{'packed', name, 2, host_state()}, pack_values(values, true, true)]);
end
