-- make joins the files of install/, in name order, into the extension's script.
\echo Use "CREATE EXTENSION benchlog" to load this file. \quit
