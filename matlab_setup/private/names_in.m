function names = names_in(folder, pattern)
% names = names_in(folder, pattern)  The names in a folder that match a regular expression.

if ~isfolder(folder)
    names = {};
elseif exist('OCTAVE_VERSION', 'builtin')
    names = readdir(folder).';  % Octave's dir reads the folder's name as a pattern
else
    listing = dir(folder);
    names = {listing.name};
end
names = reshape(names(~cellfun('isempty', regexp(names, pattern, 'once'))), 1, []);
end
