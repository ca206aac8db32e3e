' Types into a workbook's first sheet and saves a copy, as a person would in LibreOffice.
' Each line of the file ENTRIES is KEY|Heading=text|..., for the row whose first cell is KEY.

Function Find(sheet, text, across)
	For i = 0 To 999
		If sheet.getCellByPosition(IIf(across, i, 0), IIf(across, 0, i)).String = text Then
			Find = i
			Exit Function
		End If
	Next
	Error 9
End Function

Sub Main
	On Error GoTo Finish
	Dim hidden(0) As New com.sun.star.beans.PropertyValue
	Dim xlsx(0) As New com.sun.star.beans.PropertyValue
	hidden(0).Name = "Hidden" : hidden(0).Value = True
	xlsx(0).Name = "FilterName" : xlsx(0).Value = "Calc MS Excel 2007 XML"

	book = StarDesktop.loadComponentFromURL(ConvertToURL(Environ("FROM")), "_blank", 0, hidden())
	sheet = book.Sheets(0)
	Open Environ("ENTRIES") For Input As #1
	Do Until EOF(1)
		Line Input #1, entry
		parts = Split(entry, "|")
		For part = 1 To UBound(parts)
			pair = Split(parts(part), "=", 2)
			sheet.getCellByPosition(Find(sheet, pair(0), True), Find(sheet, parts(0), False)).FormulaLocal = pair(1)
		Next
	Loop
	book.storeToURL(ConvertToURL(Environ("TO")), xlsx())
	book.close(True)
Finish:
	StarDesktop.terminate()
End Sub
