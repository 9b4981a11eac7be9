function [kind, parts] = pack_typed(value)
% [kind, parts] = pack_typed(value)  A value whose type matters, or no parts if it is no such value.

kind = 0;
parts = {};
if isempty(value)
    return
end
if iscellstr(value) && all(cellfun('size', value(:), 1) <= 1) %#ok<ISCLSTR>
    kind = 11;
    value(cellfun('isempty', value)) = {''};
    ended = [reshape(value, 1, []); repmat({char(31)}, 1, numel(value))];
    parts = {[ended{:}]};
elseif (isnumeric(value) || islogical(value)) && isreal(value) && ndims(value) <= 3
    if ~issparse(value)
        kind = 9 + islogical(value);
        parts = {value(:, :)};
        if isvector(parts{1})  % the releases of MATLAB differ in which vectors they can pass
            parts = {double(parts{1})};
        end
    elseif exist('OCTAVE_VERSION', 'builtin')
        kind = 9;
        parts = {value};
    end
end
end
