function move_file(from, to)
% Octave's movefile hands the names to a shell, which would read $ and quotes in them.

if in_octave()
    rename(from, to);
else
    movefile(from, to, 'f');
end
end
