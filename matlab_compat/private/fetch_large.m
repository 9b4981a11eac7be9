function data = fetch_large(key)
% data = fetch_large(key)  A large output, which Python kept out of its reply to spare two copies.

data = double(py.slep.matlab_call(2, 'fetch', key));
end
