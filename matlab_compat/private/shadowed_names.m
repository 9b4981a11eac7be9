function lines = shadowed_names()
% lines = shadowed_names()  One line for each of our names that leads to another file.

ours = fileparts(fileparts(mfilename('fullpath')));
shortcuts = fileparts(which('slep_m_file'));  % Octave's gateway
listing = what(ours);
lines = {};
for k = 1:numel(listing.m)
    [~, name] = fileparts(listing.m{k});
    found = which(name);
    if isempty(found) || ~any(strcmp(fileparts(found), {ours, shortcuts}))
        lines{end + 1} = sprintf('%s is shadowed by %s', name, found); %#ok<AGROW>
    end
end
end
