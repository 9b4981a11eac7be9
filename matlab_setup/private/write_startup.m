function written = write_startup(host, file, statement)
% written = write_startup(host, file, statement)  End the file with that line; '' removes ours.
%
% Every other byte stays. A file that cannot take a line at its end is left as it is.

mark = ['  % slep_setup ', host.name];
before = read_bytes(file);
written = false;
masked = before;
masked(masked > 127) = '?';  % the file may be in any encoding
has_functions = host.is_matlab && ~isempty(regexp(masked, '^\s*function\W', 'once', 'lineanchors'));
if ~isempty(statement) && (has_functions || any(before == 0))
    return
end
after = before;
[first, last] = regexp(masked, ['^[^\n]*', mark, '\r?(\n|$)'], 'lineanchors');
for k = numel(first):-1:1
    after(first(k):last(k)) = [];
end
if ~isempty(statement)
    if host.is_matlab  % all releases share the file
        statement = sprintf('if strcmp(version(''-release''), ''%s''), %s end', ...
            host.name(2:end), statement);
    end
    if ~isempty(after) && after(end) ~= newline()
        after(end + 1) = newline();
    end
    after = [after, statement, mark, newline()];
end
if isequal(after, before)
    written = true;
    return
end
% The file is written in place, since it may be a link. The copy outlives a failure.
copy = [file, '.before-slep'];
if write_bytes(copy, before)
    written = write_bytes(file, after);
    if written || isequal(double(read_bytes(file)), double(before))
        remove_file(copy);
    end
end
end

function bytes = read_bytes(file)
bytes = char(zeros(1, 0));
if isfile(file)
    [handle, reason] = fopen(file, 'r');
    if handle < 0
        give_up('Could not read %s: %s\nMake it readable, and run slep_setup again.', file, reason);
    end
    bytes = char(reshape(fread(handle, Inf, 'uint8'), 1, []));
    fclose(handle);
end
end

function written = write_bytes(file, bytes)
handle = fopen(file, 'w');
written = handle >= 0;
if written
    fwrite(handle, double(bytes), 'uint8');
    fclose(handle);
    written = isfile(file) && numel(read_bytes(file)) == numel(bytes);
end
end
