function [first, second, third, fourth] = transport(varargin)
% transport(form, name, wanted, ...)  Call Python, and return the first wanted outputs.
%
% In the form 'packed' the rest is what pack made. In the form 'direct' it is a kernel's own
% arguments, and a call that fails in any way is repeated in the packed form.
% Scripts call kernels 10,000 times a fit, so the way to the first return has no loop.
% slep/bridge/reply.py describes the reply r.

try
    r = double(py.slep.matlab_call(1, varargin{:}));  % 1 is the version of the protocol
catch cause
    if strcmp(varargin{1}, 'packed')
        explain_failure(cause);
    end
    r = 2;
end

second = [];
third = [];
fourth = [];
status = r(1);
if status == 0
    count = r(2);
    first = reshape(r(r(3):r(4)), r(5), r(6));
    if count > 1
        second = reshape(r(r(9):r(10)), r(11), r(12));
        if count > 2
            third = reshape(r(r(15):r(16)), r(17), r(18));
            if count > 3
                fourth = reshape(r(r(21):r(22)), r(23), r(24));
            end
        end
    end
    return
end
if status == 2
    [first, second, third, fourth] = call_packed(varargin{2:end});
    return
end

values = unpack(r);
[warnings, failure, outputs] = values{:};
for k = 1:numel(warnings)
    warning(warnings{k}{1}, '%s', warnings{k}{2});
end
if ~isempty(failure)
    error(failure{1}, '%s', failure{2});
end
outputs(end + 1:4) = {[]};
[first, second, third, fourth] = outputs{:};
end
