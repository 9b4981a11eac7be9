function parts = pack_values(values, outermost, typed)
% parts = pack_values(values, outermost, typed)  A cell row of values as parts that Python can take.
%
% Each part is a char row or a real, full, non-empty double matrix. slep/bridge/request.py reads
% them, and numbers the kinds. Most values are such matrices already, and skip the loop.
% If typed is true, cells and structs may nest, and pack_typed keeps labels and large arrays as they are.

typed = nargin > 2 && typed;
plain = cellfun('isclass', values, 'double') & cellfun('isreal', values) & ...
    cellfun('ndims', values) == 2 & ~cellfun('isempty', values) & ~cellfun(@issparse, values);
kinds = zeros(size(values));
parts = num2cell(values);
for k = find(~plain)
    own = {};
    if typed
        values{k} = words_as_cell(values{k});
        [kinds(k), own] = pack_typed(values{k});
    end
    if isempty(own)
        [kinds(k), own] = pack_value(values{k}, outermost, typed);
    end
    parts{k} = own;
end
layout = [numel(values), kinds, cellfun('size', values, 1), cellfun('size', values, 2), ...
    cellfun('size', values, 3)];
parts = [{layout}, parts{:}];
end

function [kind, parts] = pack_value(value, outermost, typed)
if outermost && isstruct(value) && isscalar(value)
    kind = 7;
    parts = [pack_values(struct2cell(value).', typed, typed), fieldnames(value).'];
elseif outermost && isa(value, 'partialDCT')
    kind = 8;
    parts = pack_values({value.n, value.m, value.J, value.adjoint}, false);
elseif isa(value, 'string') && isscalar(value) && ~ismissing(value)
    [kind, parts] = pack_text(char(value));
elseif (isnumeric(value) || islogical(value)) && ndims(value) <= 3
    [kind, parts] = pack_array(value);
elseif ischar(value) && (isrow(value) || isempty(value))
    [kind, parts] = pack_text(value);
elseif isempty(value)
    [kind, parts] = pack_text('');
elseif outermost && iscell(value)
    kind = 6;
    parts = pack_values(reshape(value, 1, []), typed, typed);
else
    % No function reads such a value. It goes as a description, for the message if one tries.
    [kind, parts] = pack_text(sprintf('<%s of size %s>', class(value), mat2str(size(value))));
end
end

function value = words_as_cell(value)
if isa(value, 'categorical') || (isa(value, 'string') && ~isscalar(value))
    absent = ismissing(value);
    value = cellstr(value);
    value(absent) = {''};
elseif ischar(value) && size(value, 1) > 1 && ismatrix(value)
    value = cellstr(value);
end
end

function [kind, parts] = pack_text(text)
if isempty(text)
    kind = 2;
    parts = {};
else
    kind = 4;
    parts = {text};
end
end

function [kind, parts] = pack_array(value)
parts = {};
if isempty(value)
    kind = 2;
elseif ~isreal(value)
    kind = 3;
elseif issparse(value)
    kind = 5;
    [i, j, entries] = find(value);
    parts = pack_values({i, j, entries}, false);
else
    kind = double(isa(value, 'single'));
    parts = {double(value(:, :))};
end
end
