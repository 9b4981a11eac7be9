function [first, second, third, fourth] = transport(request)
% transport({form, name, wanted, host, ...})  Call Python, and return the first wanted outputs.
%
% In the form 'packed' the rest is what pack_values made. In the form 'direct' it is the caller's own
% arguments, and a call that fails in any way is repeated in the packed form.
% slep/bridge/reply.py describes the reply r. Scripts call kernels 10,000 times a fit, so plain
% matrices are read without a loop or a call.

try
    r = double(py.slep.matlab_call(2, request{:}));  % 2 is the version of the protocol
catch cause
    if strcmp(request{1}, 'packed')
        explain_failure(cause);
    end
    r = -1;
end

second = [];
third = [];
fourth = [];
matrices = r(1);
if matrices > 0
    r = r.';  % a slice is then a column, as most outputs are
    first = r(r(3):r(4));
    if r(6) ~= 1
        first = reshape(first, r(5), r(6));
    end
    if matrices > 1
        second = r(r(9):r(10));
        if r(12) ~= 1
            second = reshape(second, r(11), r(12));
        end
    end
    if matrices > 2
        third = r(r(15):r(16));
        if r(18) ~= 1
            third = reshape(third, r(17), r(18));
        end
    end
    if matrices > 3
        fourth = reshape(r(r(21):r(22)), r(23), r(24));
    end
elseif matrices < 0
    [first, second, third, fourth] = call_packed(request{[2, 3, 5:end]});
else
    outputs = raise_or_return(unpack_values(r));
    outputs(end + 1:4) = {[]};
    [first, second, third, fourth] = outputs{:};
end
end

function outputs = raise_or_return(reply)
[warnings, failure, outputs] = reply{:};
for k = 1:numel(warnings)
    warning(warnings{k}{1}, '%s', warnings{k}{2});
end
if ~isempty(failure)
    error(failure{1}, '%s', failure{2});
end
end
