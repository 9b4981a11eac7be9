function remove_file(file)
% remove_file(file)  Octave's delete would read the name as a pattern.

if exist('OCTAVE_VERSION', 'builtin')
    unlink(file);
else
    delete(file);
end
end
