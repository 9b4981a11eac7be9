function parts = pack_values(values, outermost)
% parts = pack_values(values, outermost)  A cell row of values as parts that MATLAB can pass to Python.
%
% Each part is a char row or a real, full, non-empty double matrix. slep/bridge/request.py reads
% them, and numbers the kinds. Most values are such matrices already, and skip the loop.

plain = cellfun('isclass', values, 'double') & cellfun('isreal', values) & ...
    cellfun('ndims', values) == 2 & ~cellfun('isempty', values) & ~cellfun(@issparse, values);
kinds = zeros(size(values));
parts = num2cell(values);
for k = find(~plain)
    [kinds(k), parts{k}] = pack_value(values{k}, outermost);
end
layout = [numel(values), kinds, cellfun('size', values, 1), cellfun('size', values, 2), ...
    cellfun('size', values, 3)];
parts = [{layout}, parts{:}];
end

function [kind, parts] = pack_value(value, outermost)
if outermost && isstruct(value) && isscalar(value)
    kind = 7;
    parts = [pack_values(struct2cell(value).', false), fieldnames(value).'];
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
    parts = pack_values(reshape(value, 1, []), false);
else
    % No function reads such a value. It goes as a description, for the message if one tries.
    [kind, parts] = pack_text(sprintf('<%s of size %s>', class(value), mat2str(size(value))));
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
