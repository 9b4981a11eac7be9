function remove_folder(folder)
if in_octave()
    confirm_recursive_rmdir(false, 'local');
end
rmdir(folder, 's');
end
