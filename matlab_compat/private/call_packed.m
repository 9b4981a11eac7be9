function [first, second, third, fourth] = call_packed(name, wanted, varargin)
% call_packed(name, wanted, ...)  Call a Python function with arguments of any type.

request = [{'packed', name, wanted, host_state()}, pack_values(varargin, true)];
[first, second, third, fourth] = transport(request);
end
