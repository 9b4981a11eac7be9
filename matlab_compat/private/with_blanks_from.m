function filled = with_blanks_from(source, filled)
% filled = with_blanks_from(source, filled)  Give each empty field the value it has in source.

names = fieldnames(filled);
for k = find(cellfun('isempty', struct2cell(filled))).'
    filled.(names{k}) = source.(names{k});
end
end
