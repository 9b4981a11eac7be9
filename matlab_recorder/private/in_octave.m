function yes = in_octave()
yes = exist('OCTAVE_VERSION', 'builtin') > 0;
end
