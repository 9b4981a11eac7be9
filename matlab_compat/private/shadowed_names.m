function lines = shadowed_names()
% lines = shadowed_names()  One line for each of our names that leads to another file.

ours = fileparts(fileparts(mfilename('fullpath')));
listing = what(ours);
lines = {};
for k = 1:numel(listing.m)
    [~, name] = fileparts(listing.m{k});
    found = which(name);
    if ~strcmp(fileparts(found), ours)
        lines{end + 1} = sprintf('%s is shadowed by %s', name, found); %#ok<AGROW>
    end
end
end
