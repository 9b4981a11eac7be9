function folder = matlabroot()
folder = '/opt/MATLAB';
end
