function [value, pool] = encoded(value, pool)
% [value, pool] = encoded(value, pool)  An argument as it is stored. Its arrays join the pool.

if isa(value, 'string') && isscalar(value)
    value = char(value);
end
if isa(value, 'partialDCT')
    fields = struct(value);
    operator = struct('n', fields.n, 'm', fields.m, 'J', fields.J, 'adjoint', fields.adjoint);
    value = struct('partialDCT', operator);
elseif isobject(value)
    value = description(value);
elseif isnumeric(value) || islogical(value)
    if issparse(value)
        value = double(value);  % Octave writes a broken file for a sparse logical matrix
    else
        value = full(value);  % Octave's eye(n) has a short form, whose size is not that in the file
    end
    % A reference to a short array would take as much room as the array.
    if numel(value) > 16
        [value, pool] = pooled(value, pool);
    end
elseif ischar(value) && size(value, 1) <= 1
    if strncmp(value, '@', 1) || strncmp(value, 'file:', 5) || strncmp(value, 'text:', 5)
        value = ['text:', value];
    end
elseif iscell(value)
    for k = 1:numel(value)
        [value{k}, pool] = encoded(value{k}, pool);
    end
elseif isstruct(value) && isscalar(value)
    for name = fieldnames(value).'
        [value.(name{1}), pool] = encoded(value.(name{1}), pool);
    end
elseif isempty(value)
    value = [];
else
    value = description(value);
end
end

function text = description(value)
text = sprintf('<%s of size %s>', class(value), mat2str(size(value)));
end

function [reference, pool] = pooled(array, pool)
key = checksum(array);
for k = find(pool.checksums == key)
    if is_same(pool.arrays{k}, array)
        reference = sprintf('@array%d', k);
        return
    end
end
pool.arrays{end + 1} = array;
pool.checksums(end + 1) = key;
pool.room = pool.room - bytes_of(array);
reference = sprintf('@array%d', numel(pool.arrays));
end

function key = checksum(array)
% Each entry has its own weight, so resamples and edited copies of a matrix are told apart.
matrix = double(array(:, :));
key = real(full((sin(1:size(matrix, 1)) * matrix) * cos(1:size(matrix, 2)).'));
if isnan(key)
    key = numel(array);
end
end

function yes = is_same(a, b)
yes = strcmp(class(a), class(b)) && issparse(a) == issparse(b) && (isequal(a, b) || isequaln(a, b));
end
